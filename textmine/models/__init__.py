"""What a model is given and must do, and the folds that it is judged on."""
