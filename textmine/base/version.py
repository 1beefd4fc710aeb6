"""The release. It is here so that no layer has to import the package above it."""

VERSION = "0.2.0"
