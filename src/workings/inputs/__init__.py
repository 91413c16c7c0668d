"""Conversion of user-supplied numbers, columns, data frames and files to exact values."""
