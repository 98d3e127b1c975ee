"""Points nbgrader's own commands at the workbook. Only names appear here, so reading a config stays quick."""

from traitlets.config.loader import Config

RELEASE_STAGES = [
    "nbgrader.preprocessors.IncludeHeaderFooter",
    "graders.nbg.stages.PrepareWorkbookCells",
    "nbgrader.preprocessors.InstantiateTests",
    "nbgrader.preprocessors.LockCells",
    "graders.nbg.stages.ClearSolutionsToStubs",
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.CheckCellMetadata",
    "nbgrader.preprocessors.ComputeChecksums",
    "graders.nbg.stages.SaveCellsKeepingMarks",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ComputeChecksums",
    "nbgrader.preprocessors.CheckCellMetadata",
]


def connect(config: Config) -> None:
    config.CourseDirectory.solution_directory = "solutions"
    config.GenerateAssignment.preprocessors = RELEASE_STAGES
    config.Autograde.exporter_class = "graders.nbg.converters.GradeWithWorkbook"
    config.GenerateFeedback.exporter_class = "graders.nbg.converters.FeedbackWithWorkbook"
    config.ExportApp.plugin_class = "graders.nbg.export.TotalsExport"
    config.HTMLExporter.filters = {"markdown2html": "graders.nbg.converters.markdown_without_scripts"}
