.PHONY: docs

MANUAL := build/manual

# The manual as a site. Any warning fails the build, as does a link to a missing page or heading.
# The reference imports every public module, and so needs their optional packages.
docs: python $(VENV)/.dev $(VENV)/.docs $(MANUAL)/xml/index.xml $(MANUAL)/options.tsv
	rm -rf $(MANUAL)/source $(MANUAL)/doctrees $(MANUAL)/html
	mkdir $(MANUAL)/source
	$(BIN)/python -m sphinx --quiet --fail-on-warning --jobs $(JOBS) --conf-dir docs/_site \
	  --doctree-dir $(MANUAL)/doctrees $(MANUAL)/source $(MANUAL)/html
	@if grep -rlE '(src|<link [^>]*href)="(https?:)?//' $(MANUAL)/html --include='*.html'; then \
	  echo "These pages load something from outside."; exit 1; fi
	@echo "The manual is at $(abspath $(MANUAL))/html/index.html"

$(MANUAL)/xml/index.xml: build/doxygen/doxygen docs/_site/Doxyfile $(wildcard docs/_site/*.sed) $(CORE)
	rm -rf $(@D)
	mkdir -p $(@D)
	build/doxygen/doxygen docs/_site/Doxyfile || { rm -rf $(@D); exit 1; }

$(MANUAL)/options.tsv: docs/_site/list_options.cpp $(CORE)
	mkdir -p $(@D)
	$(CXX) -std=c++17 -pthread -Iinclude $< -o $(MANUAL)/list_options
	$(MANUAL)/list_options > $@.part
	mv $@.part $@

build/doxygen/doxygen:
	scripts/find-doxygen $(@D)

$(VENV)/.docs: requirements-docs.txt $(VENV)/.tools
	$(PIP) -r requirements-docs.txt
	touch $@
