from qclust_plugin.cli import main

main(prog_name="qclust")
