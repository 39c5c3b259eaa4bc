"""Work on disk: project files, the autosave, uploads and exports."""
