"""Random walks over a heterogeneous graph (Wang, Varshney and Mojsilovic, SDM 2012)."""
