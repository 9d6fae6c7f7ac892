"""The demo's corpus, and a local OpenSearch for the demo and the tests."""
