//! The graph, operators, analyzers and fitted transform of fullpass.
