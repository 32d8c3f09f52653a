"""One file a feature family. An extractor sees one clip, and never a label."""
