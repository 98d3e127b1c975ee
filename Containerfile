# Grades a course on a machine that cannot confine submissions itself. See docs/confinement.md.
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /tmp/workbook/
COPY graders /tmp/workbook/graders
# The copy holds the answers, so only the installed package stays.
RUN pip install --no-cache-dir "/tmp/workbook[cluster]" && rm -rf /tmp/workbook

ENV HOME=/tmp
WORKDIR /course
ENTRYPOINT ["workbook"]
CMD ["grade"]
