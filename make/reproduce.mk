.PHONY: reproduce stability

# Rebuilds the thesis' tables in docs/. TABLES names some of the modules of benchmarks/reproduce.
reproduce: python
	$(BIN)/python -m benchmarks.reproduce --data $(DATA) $(TABLES)

stability: python
	$(BIN)/python -m benchmarks.stability --data $(DATA)
