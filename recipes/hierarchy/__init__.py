"""The bundled hierarchy: python -m recipes.hierarchy WORK_FOLDER, after the dictionary has been made."""
