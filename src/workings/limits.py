"""The limits on input and on effort, by subject. docs/limits.md lists each one, and a test compares the two.

A threshold that only selects a layout or the faster of two methods stays in the module that uses it.
"""

# --- Numbers ---

# The magnitude of the base-10 exponent of an input number.
MAX_INPUT_DECIMAL_EXPONENT = 10_000
# The estimated size of a power or a factorial that is evaluated.
MAX_EVALUATION_BITS = 2_000_000
MAX_DECIMAL_DIGITS = 100_000
# The magnitude of the base-10 exponent of a rounded result.
MAX_DECIMAL_EXPONENT = 10**17

# --- LaTeX and documents ---

# Included files count towards the length.
MAX_DOCUMENT_CHARACTERS = 5_000_000
MAX_INCLUDED_FILE_COUNT = 200
MAX_MACRO_CALL_TOKENS = 10_000
# In addition to two tokens for each character of the document.
MAX_TOTAL_MACRO_TOKENS = 200_000
MAX_FORMULA_CHARACTERS = 100_000
# Counts brackets, fractions, scripts and operators.
MAX_FORMULA_NESTING_DEPTH = 50
# Counts multiplication and division signs.
MAX_TERM_OPERATOR_COUNT = 100
MAX_NUMERAL_DIGITS = 4000
# The definition of a function such as sec repeats its arguments, so a call with larger ones stays opaque. Otherwise
# nested calls would grow exponentially.
MAX_ELEMENTARY_ARGUMENT_NODES = 40

# --- Algebra and the checker ---

# Operations on the terms of normal forms, for one checked step. A derivation has a multiple of this budget.
MAX_ALGEBRA_OPERATION_COUNT = 150_000
# Python function calls inside SymPy, for one integral, series or limit. The count depends on SymPy's cache.
MAX_SYMPY_CALL_COUNT = 600_000
# The estimated bit length of a factorial, and the magnitude of an exponent. The bit length of a power may be twice this
# in a normal form, and four times this in a search for a counterexample.
MAX_ALGEBRA_NUMBER_BITS = 200_000
# A polynomial with a higher degree in any atom is not factored.
MAX_FACTORIZATION_DEGREE = 400
# A sum with numeric limits and more terms stays unexpanded when a formula is normalized.
MAX_EXPANDED_SUM_TERM_COUNT = 2000
# The terms of a sum, or the factors of an exact factorial, in a search for a counterexample.
MAX_TRIAL_SUM_TERM_COUNT = 5000

# --- Probability: distributions ---

# The entries of a probability table, or the joint outcomes that are enumerated.
MAX_TABLE_OUTCOME_COUNT = 200_000
MAX_BINOMIAL_TRIAL_COUNT = 10_000_000
# The size of the common denominator q^n of the probabilities, where p = a/q.
MAX_BINOMIAL_DENOMINATOR_BITS = 50_000_000
MAX_CONVOLUTION_VALUE_COUNT = 2_000_000
# The number of values of a sum times the bit length of their probabilities' common denominator.
MAX_CONVOLUTION_BITS = 4_000_000_000
MAX_UNIFORM_SUMMAND_COUNT = 2000
# The terms of a sum of continuous variables whose family has no rule for sums.
MAX_DENSITY_SUMMAND_COUNT = 6
# The values of a variable in `given=`.
MAX_CONDITION_VALUE_COUNT = 200

# --- Probability: series and integrals ---

# The terms of a sum over the values of a count variable.
MAX_COUNT_VALUE_COUNT = 20_000
# The joint outcomes of the finite variables in a query that also has a variable of infinite support.
MAX_CASE_COUNT = 1000
# The values that precede the general terms, over all the series of one conditioning.
MAX_LEADING_CASE_COUNT = 300
# The expressions in a count variable whose sign is found from their roots, for one general term.
MAX_SIGN_COUNT = 30
MAX_INTEGRAL_DIMENSION_COUNT = 3
MAX_INTEGRAND_DEGREE = 500
MAX_REGION_CELL_COUNT = 20_000
MAX_EXPRESSION_BRANCH_COUNT = 2000
MAX_EVENT_DEGREE = 200

# --- Probability: moments ---

MAX_MOMENT_ORDER = 500
# The order of a moment of a sum that is found from the moments of its independent terms.
MAX_CONVOLVED_ORDER = 100
# The monomials that this method restricts to an event, over all the powers of the sum.
MAX_CONVOLVED_EVENT_TERM_COUNT = 250
# The terms of an expression that is expanded to take its expectation.
MAX_EXPANDED_TERM_COUNT = 5000
# The distinct expectations that the monomials of one polynomial need.
MAX_FACTOR_COUNT = 1100
# Those that are restricted to an event, each of which is a new sum or integral.
MAX_EVENT_FACTOR_COUNT = 120
# The products of monomials in the calculation of one moment.
MAX_PRODUCT_COUNT = 600_000

# --- Tests and intervals ---

# Also applies to degrees of freedom and Gamma shapes.
MAX_SAMPLE_SIZE = 10**12
# The base-10 exponent of the minimum of the same quantities.
MIN_SIZE_EXPONENT = -100
MAX_Z_STATISTIC = 10**8
# Arb's working precision for a tail probability or a quantile. It certifies at least 500 digits.
MAX_TAIL_PRECISION_BITS = 4096

# --- minimize and moment_rule ---

# A vector counts as one unknown.
MAX_MINIMIZE_UNKNOWN_COUNT = 8
MAX_MINIMIZE_RELATION_COUNT = 64
# The sums or brackets that a formula multiplies together.
MAX_EXPANSION_DEGREE = 6
MAX_MATRIX_TERM_COUNT = 400
# The combinations of binding inequalities in a problem with numeric coefficients.
MAX_ACTIVE_SET_COUNT = 10_000
# The same combinations, and the free unknowns, in a problem with symbols or sums.
MAX_SYMBOLIC_CASE_COUNT = 32
MAX_SYMBOLIC_CASE_UNKNOWN_COUNT = 4
# The inequalities that one elimination step derives in the test of consistency.
MAX_FOURIER_MOTZKIN_ROW_COUNT = 2000

# --- Estimators ---

# The sums or brackets that an estimator multiplies together. A variance squares the estimator, and the operation count
# grows steeply with the degree.
MAX_ESTIMATOR_DEGREE = 3
MAX_OBSERVATION_LAG = 12
# The terms of a sum that the prover expands to compare indices. It bounds n minus the lag, for a lagged
# covariance with fixed regressors or unequal weights.
MAX_EXPANDED_INDEX_RANGE_LENGTH = 30

# --- Data ---

MAX_DATA_FILE_BYTES = 2 * 10**9
MAX_DATA_ROWS = 50_000_000
# The size of each value of a column, over the column's common denominator.
MAX_COLUMN_VALUE_BITS = 40_000
# The memory of one column of integers.
MAX_LIMB_ARRAY_BYTES = 4 * 10**9
# Rows × limbs in a row of A × limbs in a row of B, for one product A′B.
MAX_LIMB_PRODUCT_COUNT = 4 * 10**12

# --- Regression on data ---

MAX_MODEL_FORMULA_CHARACTERS = 20_000
MAX_MODEL_FORMULA_DEPTH = 60
# The magnitude of an exponent in a model formula, and the degree of `poly`.
MAX_FORMULA_EXPONENT = 100
# The length of `c(...)` or of a range.
MAX_FORMULA_LIST_VALUES = 10_000
# The magnitude of the base-10 exponent of a transformed value, such as exp(x).
MAX_TRANSFORM_DECIMAL_EXPONENT = 300
MAX_MODEL_COEFFICIENTS = 1000
# Coefficients² × bits for one solve, where bits is the bit length of the bound on the determinant of X′X.
MAX_SOLVE_BIT_OPERATIONS = 2 * 10**10
# Coefficients³ × bits for the diagonal of the inverse of X′X. The full inverse counts as 8 diagonals.
MAX_INVERSE_BIT_OPERATIONS = 3 * 10**12
# Pairs of regressors × rows × bits of a coefficient. Each pair's fixed cost counts as additional rows.
MAX_ROBUST_BIT_OPERATIONS = 2 * 10**12

# --- Likelihood ---

MAX_MLE_PARAMETER_COUNT = 6
# The AST nodes of a density or a support.
MAX_DENSITY_NODE_COUNT = 400
# The exponent of a sum in the logarithm of a density.
MAX_LOG_DENSITY_DEGREE = 8
# Python function calls inside SymPy, for one formula or equation. The count depends on SymPy's cache.
MAX_SOLVER_CALL_COUNT = 600_000
# A rational score of higher degree is solved with interval arithmetic.
MAX_RATIONAL_SCORE_DEGREE = 64
# The distinct observations of a likelihood that is maximized numerically.
MAX_DISTINCT_ROW_COUNT = 100_000
# The distinct observations that each restrict the range of a parameter.
MAX_SOLVED_ROW_COUNT = 300
# The faces of the parameter space on which a maximum is sought.
MAX_FACE_COUNT = 64
# Branch and bound: the levels, the boxes on one level, and the boxes on all levels × distinct observations.
MAX_BISECTION_DEPTH = 70
MAX_BOX_COUNT = 2000
MAX_BOX_EVALUATION_COUNT = 20_000_000
# At each working precision.
MAX_GLM_NEWTON_STEP_COUNT = 400

# --- Figures ---

# The magnitude of an axis of a probability figure. Its reciprocal is the minimum.
MAX_COORDINATE = 1e150
# The shortest axis, as a fraction of its largest coordinate, on which points and ticks are still distinct.
MIN_RELATIVE_WIDTH = 1e-10
MAX_HISTOGRAM_BAR_COUNT = 1000
MAX_SCATTER_POINT_COUNT = 2000

# --- Sheets ---

# The parts are labelled (a) to (z).
MAX_PROBLEM_PART_COUNT = 26
MAX_VARIANT_COUNT = 1000
# The `size` of a random data set or table, which is solved by hand.
MAX_RANDOM_VALUE_COUNT = 20
MAX_REJECTION_SAMPLING_ATTEMPTS = 20_000
MAX_TEX_RUN_SECONDS = 600
