"""The learners' shared parts, one of each: ranker, optimisers, softmax, hashing, folds, calibration and measures."""
