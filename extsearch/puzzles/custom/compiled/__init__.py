"""The compiled form: a definition with `state_fields`, in ordinary Python, at full speed."""
