from indexer.cli import main

main(prog_name="catalogist")
