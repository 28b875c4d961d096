FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/datapool \
    && /opt/datapool/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[s3]'

FROM python:3.14-slim
COPY --from=build /opt/datapool /opt/datapool
RUN useradd --uid 10001 --create-home --home-dir /var/lib/datapool datapool \
    && install --directory --owner datapool --mode 700 /srv/datapool
USER 10001
ENV PATH=/opt/datapool/bin:$PATH DATAPOOL_HOME=/var/lib/datapool DATAPOOL_HOST=0.0.0.0
VOLUME /var/lib/datapool
EXPOSE 8000 8121 8222
HEALTHCHECK --interval=10s --start-period=2m CMD ["datapool", "health"]
ENTRYPOINT ["datapool"]
CMD ["serve"]
