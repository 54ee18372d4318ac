from extsearch.cli import main

if __name__ == "__main__":  # a cluster's worker processes import this module again
    main(prog_name="extsearch")
