"""Neural models: encoders that run locally on ONNX Runtime, and the optional LLM endpoint."""
