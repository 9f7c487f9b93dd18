"""Read the XML file in which Mulan names a table's labels."""

from pathlib import Path
from xml.etree import ElementTree

from subsetlab.datasets.table import clean_name


def label_names(xml: Path) -> list[str]:
    return [clean_name(node.get("name")) for node in ElementTree.parse(xml).iterfind(".//{*}label")]
