# The full image has a C compiler, for the scheduler's loops.
FROM python:3.12 AS build
COPY . /source
RUN python -m venv /opt/twin && /opt/twin/bin/pip install --no-cache-dir "/source[dask]"

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home twin && install -d -o twin /data
COPY --from=build /opt/twin /opt/twin
ENV PATH=/opt/twin/bin:$PATH
USER 10001
# Without TWIN_DATABASE_URL, the database is /data/twin.db.
WORKDIR /data
EXPOSE 8000
# This address needs TWIN_API_TOKEN to be set.
CMD ["twin", "serve", "--host", "0.0.0.0", "--port", "8000"]
