from handlens.cli.main import main

main(prog_name="handlens")
