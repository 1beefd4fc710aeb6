"""From one YAML recipe to a fast text classifier.

`__init__.pyi` lists the whole public API, for programs and for plugins. Each name is imported
when first used, so that listing plugins or checking a recipe does not wait for numba or SciPy.
"""

import lazy_loader

from .base.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
