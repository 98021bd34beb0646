"""Training the starter encoder: examples, teachers, a small student, and its int8 graph."""
