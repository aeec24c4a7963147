import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist


@pytest.fixture
def ax():
    figure = Figure((5, 4), dpi=100)
    FigureCanvasAgg(figure)
    return figure.add_subplot()


@pytest.fixture
def clearance():
    """Draw, and give the least clear space between any two markers in view, in pixels."""

    def measure(ax):
        ax.figure.canvas.draw()
        circles = []
        for markers in ax.collections:
            xy = ax.transData.transform(np.ma.filled(markers.get_offsets(), np.nan))
            diameters = np.sqrt(markers.get_sizes()) + markers.get_linewidth()
            circles.append(np.column_stack([xy, np.resize(diameters, len(xy)) / 2 * ax.figure.dpi / 72]))
        circles = np.array([circle for circle in np.vstack(circles) if ax.bbox.contains(*circle[:2])])
        i, j = np.triu_indices(len(circles), 1)
        return (pdist(circles[:, :2]) - circles[i, 2] - circles[j, 2]).min() + 1e-6

    return measure
