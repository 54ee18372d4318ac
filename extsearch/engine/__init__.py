"""Best-first and depth-first search. It knows no puzzle and prints nothing."""
