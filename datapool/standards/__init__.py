"""Writing ETIM BMEcat and ETIM xChange. A record becomes a tree, which is then fitted to the standard."""
