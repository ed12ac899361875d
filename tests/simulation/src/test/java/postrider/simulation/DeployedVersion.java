package postrider.simulation;

import postrider.dev.run.Handlers;

/** The functions under one set of settings, and the settings that the model has to know. */
record DeployedVersion(Handlers handlers, int shards, long retention, int attempts) {}
