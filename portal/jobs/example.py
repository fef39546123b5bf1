"""The text behind "Try an example". It was written for Nomena and reports no real study."""

from annotator.documents import Document

EXAMPLE = Document.from_parts(
    "example",
    "Garlic and other plants in the care of hypertension and type 2 diabetes: an invented survey.",
    "We asked herbalists which plants they use, and for what. Bulbs of Allium sativum L. were "
    "given for hypertension and atherosclerosis, and leaves of Ginkgo biloba for Alzheimer's "
    "disease. Patients with rheumatoid arthritis (RA) received Curcuma longa or ginger, and half "
    "of those with RA also took A. sativum. Artemisia annua was reserved for malaria. No remedy "
    "was claimed to prevent breast or ovarian cancer. Two patients who took Hypericum perforatum "
    "for depression reported nausea and a throbbing headache.",
)
