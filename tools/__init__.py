"""Scripts on the public API: benchmarks, the census, the ablation and fault injection."""
