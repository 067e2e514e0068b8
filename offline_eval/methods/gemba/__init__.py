"""GEMBA (Kocmi and Federmann 2023): a model scores translations."""
