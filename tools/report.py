"""Turn a page of the manual into a PDF.

python -m tools.report docs/gaps-heuristics.md build/gaps-heuristics.pdf
"""

from pathlib import Path

import click
import markdown
from xhtml2pdf import pisa

STYLE = """
@page { size: a4; margin: 1.8cm; }
body { font-family: Helvetica; font-size: 9.5pt; line-height: 1.3; }
h1 { font-size: 17pt; } h2 { font-size: 13pt; } h3 { font-size: 10.5pt; }
h1, h2, h3 { margin: 7pt 0 2pt; -pdf-keep-with-next: true; }
p, ul, ol { margin: 3pt 0; }
th, td { border-bottom: 0.5pt solid #999; padding: 2pt 2pt 0; text-align: left; }
"""


@click.command(help=__doc__)
@click.argument("page", type=click.Path(exists=True, path_type=Path))
@click.argument("pdf", type=click.Path(path_type=Path))
def main(page: Path, pdf: Path) -> None:
    body = markdown.markdown(page.read_text(), extensions=["tables", "fenced_code"])
    pdf.parent.mkdir(parents=True, exist_ok=True)
    with pdf.open("wb") as out:
        if pisa.CreatePDF(f"<style>{STYLE}</style><body>{body}</body>", out).err:
            raise click.ClickException(f"{page} could not be laid out")
    click.echo(f"Wrote {pdf}")


if __name__ == "__main__":
    main()
