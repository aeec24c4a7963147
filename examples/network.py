"""The characters of Les Misérables, sized by how many others they meet. Writes network.png."""

import matplotlib.pyplot as plt
import networkx as nx

import jostle

graph = nx.les_miserables_graph()
radius = {node: 0.022 * degree**0.5 for node, degree in graph.degree}
before = nx.spring_layout(graph, seed=1)
after = jostle.graph.separate(before, radius, pinned=["Valjean"], gap=0.01)

groups = nx.community.greedy_modularity_communities(graph)
figure, axes = plt.subplots(1, 2, figsize=(11, 5), sharex=True, sharey=True, layout="constrained")
for ax, pos, title in zip(axes, [before, after], ["spring_layout", "jostle.graph.separate"], strict=True):
    nx.draw_networkx_edges(graph, pos, ax=ax, edge_color="0.8", width=0.6)
    for number, group in enumerate(groups):
        for node in group:  # patches, since the radii are in the units of the positions
            ax.add_patch(plt.Circle(pos[node], radius[node], facecolor=f"C{number}", edgecolor="white", zorder=2))
    ax.set(title=title, aspect="equal")
    ax.set_axis_off()
figure.savefig("network.png")
