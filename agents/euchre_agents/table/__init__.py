"""The table where a person plays or watches: one session, shown in a browser or a terminal."""
