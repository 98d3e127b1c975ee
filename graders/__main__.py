from graders.cli import main

main(prog_name="workbook")
