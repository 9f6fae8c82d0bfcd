"""The mesh: the stages as services between Kafka topics."""
