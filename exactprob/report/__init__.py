"""Claims files, cited values, certificates and plots."""
