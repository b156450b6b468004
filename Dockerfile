FROM python:3.11-slim-bookworm

# Redis is for `coterie serve` in a single container. Compose runs Redis apart.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 coterie \
    && install --directory --owner coterie --mode 700 /data

WORKDIR /src
COPY requirements/runtime.txt requirements/
RUN pip install --no-cache-dir --requirement requirements/runtime.txt
COPY pyproject.toml README.md LICENSE ./
COPY coterie coterie
COPY service service
COPY workers workers
RUN pip install --no-cache-dir --no-deps .

USER coterie
WORKDIR /home/coterie
# On a processor of another model than the builder's, the first start compiles them again.
RUN coterie compile && python -c "import matplotlib.font_manager"

ENV COTERIE_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=180s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["coterie", "serve", "--host", "0.0.0.0"]
