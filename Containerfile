# Grades a course on a machine that cannot confine submissions itself. See docs/confinement.md.
ARG BASE=docker.io/library/python:3.12-slim
FROM ${BASE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/*

ENV PATH=/opt/workbook/bin:$PATH HOME=/tmp
COPY pyproject.toml README.md LICENSE /root/workbook/
COPY graders /root/workbook/graders
# The private view is made in this step, since its hard links take no room only within one layer.
RUN python3 -m venv /opt/workbook \
    && pip install --no-cache-dir "/root/workbook[cluster]" \
    && rm -rf /root/workbook \
    && python -c "from graders.grading.runner.view import private_view; private_view()"

COPY --chmod=755 scripts/container-entry.sh /usr/local/sbin/container-entry
WORKDIR /course
ENTRYPOINT ["container-entry"]
CMD ["grade"]
