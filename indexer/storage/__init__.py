"""How a library is laid out in the engine and in the local cache. Start with `store.Store`."""
