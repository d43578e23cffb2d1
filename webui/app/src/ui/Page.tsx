import type { ReactNode } from "react";

/** The bar at the top of every page. */
export function PageHeader({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="page-header">
      <title>{`${title} · Kalo`}</title>
      <h1 className="clip">{title}</h1>
      {children}
    </header>
  );
}

/** A page that is one scrolling column. */
export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <>
      <PageHeader title={title}>
        <span className="grow" />
        {actions}
      </PageHeader>
      <div className="scroller">
        <div className="column stack page-body">{children}</div>
      </div>
    </>
  );
}
