"""The ways in which an assertion can differ from the results: a file for each."""
