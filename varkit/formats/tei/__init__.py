"""TEI P4 and P5: `scanning` and `reading` take a file in, `merging` hands it back, and `writing` makes a new one."""
