"""Every feature's speed, through the library, the command line and HTTP, as ratios from one run."""
