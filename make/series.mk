.PHONY: benchmark-series benchmark-sensors

# aeon pins an older numpy, so MiniRocket runs in an environment of its own.
AEON ?= build/aeon

$(AEON)/bin/python:
	$(PYTHON) -m venv $(AEON)
	$(AEON)/bin/pip install --quiet aeon || (rm -rf $(AEON) && false)

# PARTS names some of accuracy, reshuffled, others, regression, scaling and tree.
benchmark-series: python $(AEON)/bin/python
	$(BIN)/python -m benchmarks.series --data $(DATA) --aeon $(AEON)/bin/python $(PARTS)

# PARTS names some of faults, engines, bearings, false_alarms and device.
benchmark-sensors: python $(VENV)/.dev
	$(BIN)/python -m benchmarks.sensors --data $(DATA) $(PARTS)
