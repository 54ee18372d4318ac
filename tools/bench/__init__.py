"""Run extsearch and a peer in turn, as whole processes, and print the ratios as Markdown tables.

Peers are built elsewhere and named by path. Run it on an idle machine.

    python -m tools.bench gaps PATH/gaps_baseline
    python -m tools.bench features
"""
