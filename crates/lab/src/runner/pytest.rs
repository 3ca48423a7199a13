//! Pytest.
