from extsearch.engine.records import costs_in as costs_in
