"""Dimensionality reduction by principal component analysis."""

import numpy as np

from pocketmt.embeddings.table import Matrix


def reduce_dimension(vectors: Matrix, size: int) -> tuple[Matrix, float]:
    """Project (N, D) vectors to (N, `size`), and return the share of the variance that is kept.

    If N or D is less than `size`, the remaining columns are zero.
    """
    from sklearn.decomposition import PCA

    if (vectors == vectors[0]).all():  # PCA would divide by a variance of zero.
        return np.zeros((len(vectors), size), np.float32), 1.0
    # The default solver is randomised for some shapes; this one is exact.
    pca = PCA(min(size, *vectors.shape), svd_solver="covariance_eigh")
    points = pca.fit_transform(vectors.astype(np.float64)).astype(np.float32)
    padded = np.pad(points, ((0, 0), (0, size - points.shape[1])))
    return padded, float(pca.explained_variance_ratio_.sum())
