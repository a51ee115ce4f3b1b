"""TEI P4 and P5: `scanning` and `reading` take a file in, and `writing` hands it back or makes a new one."""
