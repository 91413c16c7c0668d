"""Normal forms: polynomials in atoms such as n, ΣX_i², E[XY] and log θ, and in words (products) of matrices."""
