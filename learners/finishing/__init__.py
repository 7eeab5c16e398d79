"""What every learned model gets around its method's fit."""
