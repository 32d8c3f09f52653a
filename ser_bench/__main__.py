from ser_bench.cli import main

main()
