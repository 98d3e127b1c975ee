from graders.cli.main import main

main(prog_name="workbook")
