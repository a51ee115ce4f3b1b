"""Comparing writers without a model: vocabulary richness, principal components and Burrows's Delta."""
