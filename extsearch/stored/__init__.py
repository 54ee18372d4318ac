"""Reading stores: looking into them, verifying them and listing them."""
